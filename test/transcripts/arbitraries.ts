import fc from 'fast-check';
import { TranscriptBuilder } from '../support/transcript-builder';

const ACTIONS: ((builder: TranscriptBuilder, n: number) => unknown)[] = [
  (builder, n) => builder.user(`Prompt ${n} é日`),
  (builder, n) => builder.answer(`Answer ${n}`, { thinking: n % 2 ? '' : undefined }),
  (builder, n) => builder.read(`file${n}.ts`, `line ${n}\n`.repeat(20), { thinking: 'Hm' }),
  (builder, n) =>
    builder.calls(
      [0, 1, 2].map((index) => ({
        name: 'Bash',
        input: { command: `echo ${n}` },
        output: index === n % 5 ? null : 'out',
      })),
      { text: 'Three at once.' },
    ),
  (builder) => builder.user('<task-notification>Done</task-notification>'),
  (builder) => builder.line({ type: 'progress', data: { type: 'hook_progress' } }),
  (builder, n) => builder.unlinked({ type: 'ai-title', aiTitle: `Title ${n}` }),
  (builder, n) => builder.compact(`Summary ${n}`, n % 2 ? { preservedMessages: { uuids: [builder.tip] } } : {}),
  (builder, n) => {
    const earlier = builder.entries.filter(({ type }) => type === 'assistant');
    builder.tip = (earlier[n % (earlier.length + 1)]?.uuid as string) ?? null;
    builder.user(`Rewound ${n}`);
  },
];

/** Prompts, parallel and unanswered calls, notes, titles, compactions and rewinds, in any order. */
export const transcripts = fc
  .array(fc.tuple(fc.constantFrom(0, 0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8), fc.nat(99)), {
    maxLength: 25,
    size: 'max',
  })
  .map((actions) => {
    const builder = new TranscriptBuilder().user('Begin');
    for (const [action, n] of actions) ACTIONS[action]!(builder, n);
    return builder;
  });
