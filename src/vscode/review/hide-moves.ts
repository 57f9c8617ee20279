// Whether the Changes view and its diffs leave out the functions that only moved.
import * as vscode from 'vscode';
import { setContext } from '../ui';

const KEY = 'movesHidden';

export function areMovesHidden(memory: vscode.Memento): boolean {
  return memory.get(KEY, false);
}

export function registerHideMoves(memory: vscode.Memento, onChange: () => void): vscode.Disposable {
  const command = (name: string, hidden: boolean): vscode.Disposable =>
    vscode.commands.registerCommand(`unprimed.${name}`, async () => {
      await memory.update(KEY, hidden);
      setContext(KEY, hidden);
      onChange();
    });
  setContext(KEY, areMovesHidden(memory));
  return vscode.Disposable.from(command('hideMoves', true), command('showMoves', false));
}
