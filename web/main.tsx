import './styles/theme.css';
import './styles/shell.css';
import './styles/ui.css';
import './styles/overview.css';
import './styles/source.css';
import { render } from 'preact';
import { App } from './app.tsx';
import { applySavedTheme } from './theme.tsx';

applySavedTheme();
render(<App />, document.body.appendChild(document.createElement('div')));
