import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Keeps the editor still, idle and off the network, and its prompts out of the way. */
const QUIET = {
  'chat.disableAIFeatures': true,
  'editor.colorDecorators': false,
  'editor.cursorBlinking': 'solid',
  'editor.experimental.asyncTokenization': false,
  'editor.links': false,
  'editor.minimap.enabled': false,
  'editor.occurrencesHighlight': 'off',
  'editor.stickyScroll.enabled': false,
  'editor.wordBasedSuggestions': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  // Otherwise it goes through all the machine's processes every few seconds, looking for ports.
  'remote.autoForwardPortsSource': 'output',
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  // Only the page's own test wants it among the editors.
  'unprimed.openReview': false,
  'update.mode': 'none',
  'workbench.editor.languageDetection': false,
  'workbench.localHistory.enabled': false,
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
};

/** A throwaway folder for one editor: its settings, its extensions and the projects it opens. */
export function createProfile(settings: Record<string, unknown> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'unprimed-editor-')));
  const folder = (name: string) => {
    mkdirSync(join(root, name), { recursive: true });
    return join(root, name);
  };
  /** Replaces what an earlier call added. */
  const configure = (more: Record<string, unknown> = {}) => {
    const text = JSON.stringify({ ...QUIET, ...settings, ...more });
    writeFileSync(join(folder('data/User'), 'settings.json'), text);
    // A remote extension host takes machine-scoped settings from here.
    writeFileSync(join(folder('data/Machine'), 'settings.json'), text);
  };
  configure();
  return {
    root,
    folder,
    configure,
    args: ['--user-data-dir', folder('data'), '--extensions-dir', folder('extensions')],
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

export type Profile = ReturnType<typeof createProfile>;
