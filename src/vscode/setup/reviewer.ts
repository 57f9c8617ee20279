// Who would review, so that a first review needs no setting up.
import { agentLabel, hostModelName, missingSetup } from '../../task';
import type * as vscode from 'vscode';
import { editorSetup, saveSetting } from '../host';
import { readyAgents } from './agents';
import { idOf, offeredModels } from './lm';

export interface Reviewer {
  label: string;
  /** Given for one that is only at hand. It becomes the reviewer once the user starts a review. */
  adopt?: () => Promise<void>;
}

/** The one that is set up, or else an installed agent, or else one of the editor's models. */
export async function likelyReviewer(secrets: vscode.SecretStorage): Promise<Reviewer | undefined> {
  const setup = editorSetup(secrets);
  const missing = await missingSetup('reviewer', setup);
  if (missing === 'key') return undefined;
  if (!missing) {
    const { reviewerAgent, reviewerModel, model, agent } = setup.settings;
    const named = agentLabel(reviewerAgent) ?? reviewerModel ?? model ?? agentLabel(agent);
    return { label: named ?? 'the default model' };
  }
  const [agent] = readyAgents();
  if (agent) return { label: agent.label, adopt: () => saveSetting('reviewerAgent', agent.id) };
  const [chat] = await offeredModels();
  if (!chat) return undefined;
  return { label: chat.name, adopt: () => saveSetting('reviewerModel', hostModelName(idOf(chat))) };
}
