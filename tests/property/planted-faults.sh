# shellcheck shell=bash
# The faults that plant-faults plants: the suite that must notice, the right text and the wrong one.
# The right text must occur once in runtime/, in any file. Keep it short, so that it outlasts edits.

# Marking
plant property 'cudagen_enter(... key.type->name, CUDAGEN_INHERIT);' ''
plant runtime 'larger(last->bytes,' 'smaller(last->bytes,'
plant property 'so_far | NOT_SENT' 'NOT_SENT'
plant property 'a->directions == b->directions' 'true'
plant property 'return (index + 1) * size;' 'return larger(index, 1) * size;'
plant property 'if (UNLIKELY(first != 0))' 'if (false)'
plant property 'target, (size_t)used, (size_t)capacity, element, arguments, NULL, BY_POINTER' \
    'target, (size_t)capacity, (size_t)capacity, element, arguments, NULL, BY_POINTER'
plant large 'test_for_elements(pointer, count,' 'test_for_elements(pointer, 2 * count,'
plant property 'base.directions = directions;' 'base.directions += 0 * directions;'
plant runtime 'marked &= ...;' ''
plant runtime '!page_misses(marks, page) ||' 'page_misses(marks, page) | true ||'
plant runtime 'atomic_store_explicit(&variant->targets, ...);' ''
plant runtime 'model.kind->size == element->size && !' '!'
plant runtime '->leaves_speculations ||' '->leaves_speculations | 1 ||'

# Placing and packing
plant property 'round_up(each->bytes, GRANULE)' 'GRANULE'
plant runtime 'found == 0 && (found = match(' 'false && (found = match('
plant property 'if (overhang != 0)' 'if (false)'
plant property 'memset(page.image, 0, GRANULE);' ';'
plant property '&& differ_in_some(...)' ''
plant property '(page.host + line * 64), differing,' '(page.host + line * 64), UINT64_MAX,'
plant large '>= state->retired +' '> state->retired +'

# Stand-ins and guards
plant property '? host ^ STAND_IN_TAG' '? host'
plant property '? device ^ STAND_IN_TAG' '? device'
plant property '|| !looks_like_address(device)' '|| true'
plant property 'if (state->needs_guards)' 'if (false)'
plant runtime '| cudagen_has_flag(marks, page - 1, FLAG_ROOM)' ''

# Padding
plant property 'OBJECT_FLAGS : PADDING_FLAGS' 'OBJECT_FLAGS : PADDING_FLAGS | FLAG(SEND)'
plant property 'OBJECT_FLAGS : PADDING_FLAGS' 'OBJECT_FLAGS : PADDING_FLAGS | FLAG(BACK)'
plant runtime '&& !key.shape->has_padding' ''
plant property 'if (span->probe(object))' ''

# Coming back, updating and cloning
plant property 'return lost == 0 ||' 'return true ||'
plant property 'else if (address != 0 && !is_reserve_address(address))' 'else if (false)'
plant property 'mask_remove(&back, &returnable)' 'mask_remove(&back, &back)'
plant property 'cudagen_set_last_marks(..., state.linked);' ';'
plant property 'TRAFFIC_SEND : TRAFFIC_FETCH | TRAFFIC_SEND' 'TRAFFIC_SEND : TRAFFIC_SEND'
plant property 'which <= FLAG_HELD' 'which < FLAG_ROOM'
plant property '? pointer + distance : code_for_host(page->placed->code_words, pointer)' '? pointer + distance : pointer + distance'

# Unlinked objects
plant property 'return has_lost_field;' 'return false;'
plant property 'mask_add(mask, &lost);' ''
plant runtime 'state->window.begin != 0 &&' 'false &&'

# A failed return writes nothing
plant property 'if (done && started->plan.afterwards' 'if (started->plan.afterwards'
plant runtime 'is_resident ? store_page_data : NULL' 'store_page_data'
plant runtime 'return cudagen_has_same_shape(page, &back)' \
    'cudagen_store_data(page, *(const range *)window); return cudagen_has_same_shape(page, &back)'
plant property 'if (is_valid) {' 'if (state.after != NULL) {'

# The @host members of unions
plant runtime '&& cudagen_has_same_host_members(...)' ''
plant runtime 'return conflict;' 'return 0;'

# The kernel and the digests
plant runtime 'left = position ^ key.position' 'left = position * 0 ^ key.position'
plant runtime '&& results.image_digest == record->help.image_digest' ''
plant runtime '&& shared.sum == known->expected' ''
plant runtime '= !kinds->reads_globals &&' '='
plant runtime 'page->marked.sends_data && !page->marked.may_keep_bytes' 'true'
plant runtime 'self->sum += characters_term(...);' ''

# Failures
plant faults 'if (record->block.address != 0)' 'if (false)'
plant faults 'relocate(self, image)) return image; free(image);' 'relocate(self, image)) return image;'
plant faults 'device->unpin(released->buffers[i]);' ''
plant faults 'start, argument) == 0;' 'start, argument) >= 0;'

# Races
plant races 'cudagen_lock(LOCK_RINGS); borrowed->next = idle_rings;' \
    'borrowed->next = idle_rings; cudagen_lock(LOCK_RINGS);'
plant races 'false, memory_order_release' 'false, memory_order_relaxed'
