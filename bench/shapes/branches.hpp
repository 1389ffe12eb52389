// Shares a tree out among a hand packer's threads. `step(mover, branch, next)` moves the top of one
// branch, and passes each branch below that to `next`.
#pragma once

#include <cstddef>
#include <vector>

template <class Mover, class Branch, class Step>
void move_branch(Mover &mover, Branch branch, Step step)
{
    step(mover, branch, [&](Branch below) { move_branch(mover, below, step); });
}

// Goes breadth first until there are enough branches to keep every thread busy.
template <class Team, class Branch, class Step>
void move_branches(Team &team, Branch top, Step step)
{
    std::vector<Branch> queue{top};
    size_t done = 0;
    while (done < queue.size() && queue.size() - done < 256 * (team.threads() - 1))
        step(team.lead(), queue[done++], [&](Branch below) { queue.push_back(below); });
    team.each(queue.size() - done,
              [&](auto &mover, size_t i) { move_branch(mover, queue[done + i], step); });
}
