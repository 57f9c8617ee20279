// The model picker. A hosted provider is contacted only once the user picks it.
import * as vscode from 'vscode';
import {
  agentChoices,
  hostModelName,
  localModels,
  ModelServer,
  OWN_SERVER,
  serverChoices,
  type ServerChoice,
  type Settings,
  type Setup,
} from '../../task';
import { messageOf } from '../../support/errors';
import { agentItem, askCommand, selectAgent } from './agents';
import { editorSetup, saveSetting } from '../host';
import { askAddress, askEndpoint, askKey } from './keys';
import { idOf, offeredModels } from './lm';
import { askText } from '../ui';

type Secrets = vscode.SecretStorage;

interface Choice extends vscode.QuickPickItem {
  /** Resolves to the model's name, or to `undefined` when the user backs out. */
  choose?: () => Promise<string | undefined>;
}

const ROLES = {
  model: ['Select Model', 'The model that does the work, and reviews it unless another is set'],
  reviewerModel: ['Select Reviewer Model', 'The model or agent that reviews'],
} as const;

/** `false` when the user backs out. */
export async function selectModel(
  secrets: Secrets,
  setting: keyof typeof ROLES,
  placeHolder: string = ROLES[setting][1],
): Promise<boolean> {
  const [title] = ROLES[setting];
  const name = await new Picker(secrets, { title, placeHolder }, agentsFor(setting)).start();
  if (name) await saveSetting(setting, name);
  if (name && setting === 'reviewerModel') await saveSetting('reviewerAgent', undefined);
  return Boolean(name);
}

/** Each saves a setting of its own, and names no model. */
function agentsFor(setting: keyof typeof ROLES): Choice[] {
  const reviews = setting === 'reviewerModel';
  const save = async (agent: string | undefined): Promise<undefined> => {
    if (agent) await saveSetting(reviews ? 'reviewerAgent' : 'agent', agent);
  };
  const installed = agentChoices()
    .filter((agent) => agent.installed)
    .map((agent) => ({
      ...agentItem(agent),
      label: `$(hubot) ${reviews ? 'Review' : 'Work'} with ${agent.label}`,
      choose: () => save(agent.id),
    }));
  const another: Choice = reviews
    ? { label: '$(terminal) Review with Another ACP Agent…', choose: () => askCommand().then(save) }
    : {
        label: '$(hubot) Let Another Agent Do the Work…',
        description: 'Claude Code, Codex, OpenCode and others',
        choose: () => selectAgent().then(() => undefined),
      };
  return [...installed, another];
}

export function pickModelName(secrets: Secrets, title: string): Promise<string | undefined> {
  return new Picker(secrets, {
    title,
    placeHolder: 'The model that goes on with this task',
  }).start();
}

class Picker {
  /** Addresses that the user has given. They are saved only along with a model. */
  private readonly unsaved: Pick<Partial<Settings>, 'baseUrl' | 'providerUrls'> = {};

  constructor(
    private readonly secrets: Secrets,
    private readonly options: vscode.QuickPickOptions,
    private readonly agents: Choice[] = [],
  ) {}

  async start(): Promise<string | undefined> {
    const name = await this.pick(this.allChoices());
    if (!name) return undefined;
    for (const [setting, value] of Object.entries(this.unsaved))
      await saveSetting(setting as keyof Settings, value);
    return name;
  }

  private get setup(): Setup {
    const setup = editorSetup(this.secrets);
    return { ...setup, settings: { ...setup.settings, ...this.unsaved } };
  }

  private async pick(choices: Promise<Choice[]>): Promise<string | undefined> {
    const options = { ...this.options, matchOnDescription: true };
    return (await vscode.window.showQuickPick(choices, options))?.choose?.();
  }

  private async allChoices(): Promise<Choice[]> {
    const { setup } = this;
    const { baseUrl } = setup.settings;
    const own = baseUrl ? await ModelServer.find(OWN_SERVER, setup) : undefined;
    const [served, editors, local, providers] = await Promise.all([
      own ? this.modelsOf(own) : [],
      offeredModels(),
      localModels(setup),
      Promise.all(
        serverChoices(setup)
          .filter(({ kind }) => kind !== 'own')
          .map((provider) => this.providerChoice(provider)),
      ),
    ]);
    return [
      ...section('Your server', served),
      ...section(
        'VS Code',
        editors.map((chat) => ({
          label: chat.name,
          description: chat.vendor,
          choose: async () => hostModelName(idOf(chat)),
        })),
      ),
      ...section(
        'Running locally',
        local.map(({ server, model, settings }) => ({
          label: model,
          description: server,
          choose: async () => {
            if (settings.baseUrl) this.unsaved.baseUrl = settings.baseUrl;
            return settings.model;
          },
        })),
      ),
      ...section('Agents', this.agents),
      ...section('Providers', [
        { label: '$(server) Use Another Server…', choose: () => this.useServer(baseUrl) },
        ...providers,
      ]),
    ];
  }

  private async providerChoice({ id, label, kind }: ServerChoice): Promise<Choice> {
    const server = await ModelServer.find(id, this.setup);
    const state = server?.hasKey ? 'has a key' : 'needs a key';
    return {
      label: `$(${kind === 'hosted' ? 'cloud' : 'vm'}) ${label}…`,
      description: kind === 'hosted' ? state : server?.url.host,
      choose: () => this.open(id),
    };
  }

  private async useServer(current: string | undefined): Promise<string | undefined> {
    const prompt = 'An OpenAI-compatible address, ending in /v1. Leave it empty for none.';
    const url = await askAddress(prompt, current);
    if (url === undefined) return undefined;
    this.unsaved.baseUrl = url || undefined;
    return url ? this.open(OWN_SERVER) : this.pick(this.allChoices());
  }

  /** One provider's models, once it has an address and a key that works. */
  private async open(id: string): Promise<string | undefined> {
    const server = await ModelServer.find(id, this.setup);
    if (!server) {
      const providerUrls = await askEndpoint(id, this.setup);
      if (!providerUrls) return undefined;
      this.unsaved.providerUrls = providerUrls;
      return this.open(id);
    }
    if (server.needsKey) return this.changeKey(server);
    const { refusal } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: `Contacting ${server.label}` },
      () => server.tryKey(),
    );
    if (refusal) return this.changeKey(server, refusal);
    if (server.usesDeployments) return askName(server, "Your deployment's name.");
    return this.pick(this.modelsOf(server));
  }

  private async changeKey(server: ModelServer, why?: string): Promise<string | undefined> {
    return (await askKey(server, this.secrets, why)) ? this.open(server.id) : undefined;
  }

  private async modelsOf(server: ModelServer): Promise<Choice[]> {
    const description = server.label;
    const models = await server.models().then(
      (names) =>
        names.map((label) => ({
          label,
          description,
          choose: async () => server.settingFor(label),
        })),
      (error: unknown) => [
        {
          label: `$(warning) ${server.label} listed no models`,
          detail: messageOf(error),
          choose: () =>
            server.id === OWN_SERVER
              ? this.useServer(this.setup.settings.baseUrl)
              : this.open(server.id),
        },
      ],
    );
    return [
      ...models,
      {
        label: '$(edit) Enter a Model Name…',
        description,
        choose: () => askName(server, "The model's name."),
      },
      { label: '$(key) Set API Key…', description, choose: () => this.changeKey(server) },
    ];
  }
}

async function askName(server: ModelServer, prompt: string): Promise<string | undefined> {
  const model = await askText({ prompt, ignoreFocusOut: true });
  return model ? server.settingFor(model) : undefined;
}

function section(label: string, choices: Choice[]): Choice[] {
  return choices.length > 0
    ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...choices]
    : [];
}
