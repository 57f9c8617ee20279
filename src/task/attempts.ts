// A task's attempts: a map on which similar ones lie close, and the results of its forks.
import { costOf } from '../agent/budget';
import { basinMap, type BasinMap, type Readings } from '../fork/basin/basin-map';
import { questionsAbout, type JudgedMap } from '../fork/basin/judged-map';
import { scoreboardsOf, type Contender, type Scoreboard } from '../fork/basin/scoreboard';
import { TRUNK } from '../ledger/fork';
import type { Host } from './host';
import { requireModel } from './run/configure';
import { settingsOf } from './setup/settings';
import type { Task } from './task';

/** With fewer attempts there are too few questions to hold any back for checking the result. */
const FEWEST_TO_JUDGE = 5;

export type AttemptMap = (BasinMap | JudgedMap) & { judgeable: boolean };

/** What asking a model would take, for the user to confirm before `run`. */
export interface JudgingPlan {
  model: string;
  questions: number;
  tokens: number;
  cost: number | undefined;
  run(signal: AbortSignal, onAnswer: () => void): Promise<void>;
}

/** Keeps what it has read and what a model has judged, so keep one for each task. */
export class Attempts {
  private readonly readings: Readings = new Map();
  private judged: JudgedMap | undefined;

  constructor(private readonly task: Task) {}

  /** A model's placing is used only while it covers every attempt. Otherwise diffs place them. */
  async map(by: 'diffs' | 'model'): Promise<AttemptMap> {
    const { task, judged } = this;
    const byDiffs = await basinMap(task.repository, task.base, task.events, this.readings);
    const map = { ...byDiffs, judgeable: byDiffs.attempts.length >= FEWEST_TO_JUDGE };
    const snapshotsOf = ({ attempts }: BasinMap): string =>
      attempts.map(({ snapshot }) => snapshot).join();
    if (by === 'diffs' || !judged || snapshotsOf(judged) !== snapshotsOf(map)) return map;
    const attempts = map.attempts.map((attempt, index) => {
      const { x, y } = judged.attempts[index] ?? attempt;
      return { ...attempt, x, y };
    });
    return { ...map, attempts, agreement: judged.agreement };
  }

  /** `undefined` where a model has already placed these attempts. */
  async planJudging(host: Host): Promise<JudgingPlan | undefined> {
    const { task } = this;
    const map = await this.map('model');
    if ('agreement' in map) return undefined;
    const settings = settingsOf(host);
    const model = await requireModel('reviewer', settings, host);

    const { questions, tokens } = await questionsAbout(task.repository, task.base, map);
    const usage = { inputTokens: tokens, outputTokens: questions.length };
    return {
      model: model.name,
      questions: questions.length,
      tokens,
      cost: costOf(usage, model, settings),
      run: async (signal, onAnswer) => {
        this.judged = await task.placeAttempts(host, map, { questions, model, signal, onAnswer });
      },
    };
  }
}

export interface ForkResults extends Scoreboard {
  running: boolean;
  contenders: (Contender & { won: boolean; kept: boolean; adoptable: boolean })[];
}

/** Oldest first. Only a branch of the latest fork can be adopted, once that has ended. */
export function forksOf({ events }: Task, taskIsRunning: boolean): ForkResults[] {
  return scoreboardsOf(events).map((board, index, boards) => {
    const isLatest = index === boards.length - 1;
    const running = isLatest && taskIsRunning && !board.ended;
    const contenders = board.contenders.map((contender) => {
      const { id, changed } = contender;
      return {
        ...contender,
        won: id === (board.winner === null ? TRUNK : board.winner),
        kept: !running && id === board.kept,
        adoptable: isLatest && !running && id !== board.kept && (changed || id === TRUNK),
      };
    });
    return { ...board, running, contenders };
  });
}
