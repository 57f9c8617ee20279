import '@vscode/codicons/dist/codicon.css';
import './styles/base.css';
import './styles/feed.css';
import './styles/cards.css';
import { render } from 'preact';
import { App } from './app';

render(<App />, document.body);
