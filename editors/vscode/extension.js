const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
// Restarts take turns, so that two in a row cannot leave two servers running.
let pending = Promise.resolve();

async function start() {
  const command = vscode.workspace.getConfiguration("hird").get("serverPath");
  const documentSelector = [{ scheme: "file", language: "hird" }];
  client = new LanguageClient("hird", "Hirð", { command }, { documentSelector });
  try {
    await client.start();
  } catch (error) {
    vscode.window.showErrorMessage(
      `Could not start "${command}": ${error.message ?? error}. ` +
        "Put hird-lsp on PATH, or give its full path in the setting hird.serverPath.",
    );
  }
}

async function stop() {
  // A server that does not answer in time is killed, which is no reason not to start the next.
  if (client?.isRunning()) await client.dispose().catch(console.error);
  client = undefined;
}

function restart() {
  pending = pending.then(stop).then(start);
  return pending;
}

function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("hird.restartServer", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("hird.serverPath")) restart();
    }),
  );
  return restart();
}

function deactivate() {
  return pending.then(stop);
}

module.exports = { activate, deactivate };
