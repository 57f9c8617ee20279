// The agents that can be named in a word. Any other is named by its command.
import { BRIDGE } from './bridge';

export interface Preset {
  label: string;
  /** Found on the PATH. `npx` would prefer a package that the repository brings. */
  command: string;
  /** The npm package that installs the command. */
  npm: string;
  /** What to run in a terminal to log in. It starts with the program that its users have. */
  login: string;
  /** How to turn off a memory that is on by default. */
  forget?: string;
  /** The provider keys in the environment that it reads by itself. */
  keys?: string[];
  isolation?: Isolation;
}

/** The agent's own switches, which leave a reviewer with as little as they can of its own. */
interface Isolation {
  args?: string;
  /** An object is JSON, which is merged into the JSON that the variable already holds. */
  env?: Record<string, string | object>;
  /** The `_meta` of ACP's `session/new`. */
  sessionMeta?: Record<string, unknown>;
  /** What the switches cannot turn off. The verdict names it. */
  leftOn?: string;
}

const CODEX_FEATURES_OFF = [
  'shell_tool',
  'unified_exec',
  'view_image',
  'image_generation',
  'browser_use',
  'computer_use',
  'multi_agent',
  'goals',
  'apps',
  'plugins',
  'hooks',
  'memories',
];

export const PRESETS: Record<string, Preset> = {
  claude: {
    label: 'Claude Code',
    command: 'claude-agent-acp',
    npm: '@agentclientprotocol/claude-agent-acp',
    login: 'claude',
    keys: ['ANTHROPIC_API_KEY'],
    isolation: {
      env: { CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1', CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' },
      sessionMeta: {
        claudeCode: {
          options: {
            tools: [],
            strictMcpConfig: true,
            // The user's settings stay, since they may hold the way to log in.
            settingSources: ['user'],
            settings: { disableAllHooks: true },
          },
        },
      },
    },
  },
  codex: {
    label: 'Codex',
    command: 'codex-acp',
    npm: '@agentclientprotocol/codex-acp',
    login: 'codex login',
    keys: ['OPENAI_API_KEY', 'CODEX_API_KEY'],
    isolation: {
      env: {
        INITIAL_AGENT_MODE: 'read-only',
        CODEX_CONFIG: {
          features: Object.fromEntries(CODEX_FEATURES_OFF.map((name) => [name, false])),
          web_search: 'disabled',
          project_doc_max_bytes: 0,
        },
      },
      leftOn: 'your global AGENTS.md, skills and MCP servers',
    },
  },
  copilot: {
    label: 'Copilot CLI',
    command: 'copilot --acp',
    npm: '@github/copilot',
    login: 'copilot',
    isolation: {
      args: '--no-custom-instructions --disable-builtin-mcps',
      leftOn: 'its memory, and the tools that it uses without asking',
    },
  },
  gemini: {
    label: 'Gemini CLI',
    command: 'gemini --acp',
    npm: '@google/gemini-cli',
    login: 'gemini',
    keys: ['GEMINI_API_KEY'],
    isolation: {
      args: `--approval-mode default --extensions none --allowed-mcp-server-names ${BRIDGE}`,
      leftOn: 'the memory in your global GEMINI.md, and the tools that it uses without asking',
    },
  },
  opencode: {
    label: 'OpenCode',
    command: 'opencode acp',
    npm: 'opencode-ai',
    login: 'opencode auth login',
    // Without the key of the user's usual provider, it would send the change to another one.
    keys: ['ANTHROPIC', 'OPENAI', 'OPENROUTER', 'GEMINI', 'DEEPSEEK'].map((p) => `${p}_API_KEY`),
    isolation: {
      env: {
        OPENCODE_DISABLE_CLAUDE_CODE: '1',
        OPENCODE_DISABLE_PROJECT_CONFIG: '1',
        OPENCODE_CONFIG_CONTENT: {
          share: 'disabled',
          // An agent's permissions win over all of the user's.
          default_agent: 'unprimed',
          agent: {
            unprimed: {
              mode: 'primary',
              prompt: 'Follow the instructions at the start of the first message.',
              permission: { '*': 'deny', [`${BRIDGE}_*`]: 'allow' },
            },
            title: { disable: true },
          },
        },
      },
      leftOn: 'your global AGENTS.md and plugins',
    },
  },
  qwen: {
    label: 'Qwen Code',
    command: 'qwen --acp',
    npm: '@qwen-code/qwen-code',
    login: 'qwen',
    forget: 'memory.enableManagedAutoMemory and memory.enableManagedAutoDream',
    keys: ['OPENAI_API_KEY'],
    isolation: {
      args: '--approval-mode default',
      leftOn: 'its memory, your global QWEN.md, and the tools that it uses without asking',
    },
  },
  cline: { label: 'Cline', command: 'cline --acp', npm: 'cline', login: 'cline auth' },
};
