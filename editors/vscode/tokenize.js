// Prints the [text, innermost scope] pairs of standard input as JSON, using VS Code's own engine.

const fs = require("node:fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

async function main() {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => require("./syntaxes/hird.tmLanguage.json"),
  });
  const grammar = await registry.loadGrammar("source.hird");
  const pairs = [];
  let state = textmate.INITIAL;
  for (const line of fs.readFileSync(0, "utf8").split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    for (const { startIndex, endIndex, scopes } of tokens) {
      const text = line.slice(startIndex, endIndex).trim();
      if (text) pairs.push([text, scopes.at(-1)]);
    }
  }
  console.log(JSON.stringify(pairs));
}

main();
