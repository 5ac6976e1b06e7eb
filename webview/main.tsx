import '@vscode/codicons/dist/codicon.css';
import './base.css';
import { render } from 'preact';
import { App } from './app';
import type { EditorApi } from './state/bridge';
import { Store } from './state/store';

declare function acquireVsCodeApi(): EditorApi;

const store = new Store(acquireVsCodeApi());
window.addEventListener('message', (event) => store.receive(event.data));
render(<App store={store} />, document.getElementById('app')!);
store.post({ type: 'ready' });
