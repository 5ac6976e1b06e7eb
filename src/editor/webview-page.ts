import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';

/** Loads one of the bundles in dist/, and lets nothing else run or load. */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri, bundle: 'webview' | 'rebase'): void {
  const dist = vscode.Uri.joinPath(extensionUri, 'dist');
  const nonce = randomBytes(16).toString('base64');
  const url = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; font-src ${webview.cspSource}; img-src data:; base-uri 'none'; form-action 'none'`;
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta property="csp-nonce" content="${nonce}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Squashline</title>
<link rel="stylesheet" nonce="${nonce}" href="${url(`${bundle}.css`)}">
</head>
<body><div id="app"></div><script nonce="${nonce}" src="${url(`${bundle}.js`)}"></script></body>
</html>`;
}
