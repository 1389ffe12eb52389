// Prints the lines of `expected`, with the kinds that the extension in the given folder finds.
const fs = require('fs');
const path = require('path');
const oniguruma = require('vscode-oniguruma');
const textmate = require('vscode-textmate');

const kindsByScope = {
  'comment': 'comment', 'constant.numeric': 'number', 'entity.name': 'name', 'entity.other': 'attribute',
  'keyword.control': 'import', 'keyword.operator': 'operator', 'keyword.other': 'keyword',
  'source': 'plain', 'storage.modifier': 'qualifier', 'storage.type': 'type', 'string': 'string',
};
const readJson = name => JSON.parse(fs.readFileSync(path.join(process.argv[2], name), 'utf8'));
const readLines = name => fs.readFileSync(name, 'utf8').trimEnd().split('\n');
const kindOf = token =>
  kindsByScope[Object.keys(kindsByScope).find(scope => token.scopes.at(-1).startsWith(scope))];

async function main() {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm')));
  const { languages: [language], grammars: [entry] } = readJson('package.json').contributes;
  readJson(language.configuration);
  const grammar = await new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => readJson(entry.path),
  }).loadGrammar(entry.scopeName);

  let state = textmate.INITIAL;
  const lines = readLines('sample.idl').map(text => {
    const { tokens, ruleStack } = grammar.tokenizeLine(text, state);
    state = ruleStack;
    return { text, tokens };
  });
  for (const expected of readLines('expected')) {
    const [row, column, word] = expected.split(/(?<=^\d+):| /);
    const { text, tokens } = lines[row - 1];
    const [begin, end] = [Number(column), Number(column) + word.length];
    const kinds = tokens.filter(token => token.startIndex < end && token.endIndex > begin).map(kindOf);
    console.log(`${row}:${column} ${text.slice(begin, end)} ${[...new Set(kinds)].join(' ')}`);
  }
}

main();
