// Wiring only. The core is loaded when a task is first asked for.
import type * as vscode from 'vscode';
import { registerChatTools } from './chat-tools';
import { registerChangesView } from './changes-view';
import { registerCommands } from './commands';
import { registerDoctor } from './doctor';
import { registerDocuments } from './documents';
import { registerFindings } from './findings';
import { registerProvenanceView } from './provenance-view';
import { runSampleIfAsked } from './sample';
import { Selection } from './selection';
import { registerStatus } from './status';
import { registerTaskView } from './task-view';
import { registerWhy } from './why';

let selection: Selection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  selection = new Selection(context);
  context.subscriptions.push(
    selection,
    registerCommands(selection, context),
    registerDoctor(context.secrets),
    registerChatTools(selection),
    registerDocuments(selection),
    registerTaskView(selection, context.extensionUri),
    registerProvenanceView(selection),
    registerChangesView(selection, context.workspaceState),
    registerFindings(selection),
    registerStatus(selection),
    registerWhy(selection, context.extensionPath),
  );
  void selection.attempt(runSampleIfAsked);
}

/** A closing window stops its own work, so that no command outlives it and the task can resume. */
export async function deactivate(): Promise<void> {
  if (selection?.current?.working) await selection.current.stop();
}
