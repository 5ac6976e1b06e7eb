import '@vscode/codicons/dist/codicon.css';
import '../base.css';
import { render } from 'preact';
import { Tab } from './tab';
import { type TabApi, TabStore } from './tab-store';

declare function acquireVsCodeApi(): TabApi;

// The benchmark reads these marks.
performance.mark('page');
const store = new TabStore(acquireVsCodeApi());
window.addEventListener('message', (event) => store.receive(event.data));
render(<Tab store={store} />, document.getElementById('app')!);
store.post({ type: 'ready' });
