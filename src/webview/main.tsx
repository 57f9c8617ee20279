import '@vscode/codicons/dist/codicon.css';
import './styles/base.css';
import './styles/feed.css';
import './styles/cards.css';
import './styles/composer.css';
import './styles/welcome.css';
import './styles/attempts.css';
import { render } from 'preact';
import { App } from './app';
import { Attempts } from './attempts/attempts';

render(document.body.dataset.page === 'attempts' ? <Attempts /> : <App />, document.body);
