// The rest of the sample's day: a review, a question, a change, and release notes that are still being written.

import { fullTestRun } from './fix';
import * as output from './sample-output';
import { SWAPS_DIFF } from './sample-project';
import type { Workspace } from './sample-tools';
import type { Simulation } from './simulation';

const MIGRATION = 'migrations/014-shift-index.sql';
const EXPLAIN = 'psql rota_staging -f scripts/explain-export.sql';

export function reviewSwaps(chat: Simulation, tools: Workspace): void {
  chat.prompt('Review the swap-approvals branch.');
  chat.reply('', tools.bash('git diff main...swap-approvals', SWAPS_DIFF));
  chat.reply('The role is checked, but not the team.', tools.read('server/auth/roles.ts'));
  chat.reply(
    'Do its tests try a manager from another team?',
    tools.bash('gh run view --log $(gh run list -b swap-approvals -L1 | cut -f7)', output.swapChecks()),
  );
  chat.reply(`**Not ready to merge.** Its checks pass, but I found two faults in \`server/swaps/approve.ts\`.

1. **Any manager can approve any team's swap** (line 6). Use \`requireManagerOf(user, swap.teamId)\`. No test tries another team.
2. **The two shifts move outside a transaction** (lines 8–9). If the second update fails, one member has both.

I changed nothing.`);
}

export function explainSlowExport(chat: Simulation, tools: Workspace): void {
  chat.prompt('Why is the payroll export so slow for large teams? Only look for now.');
  chat.reply('First the query behind it.', tools.grep('payroll'), tools.read('server/exports/payroll.ts'));
  chat.reply('One query for each member.', tools.bash('grep shifts logs/slow-queries.log', output.slowQueries(210)));
  chat.reply('Each takes about as long, whatever it returns.', tools.bash(EXPLAIN, output.queryPlan('scan')));
  chat.reply(`Every member costs a **scan of all shifts**.

\`server/exports/payroll.ts:7\` asks once for each member, and \`shifts\` has no index on \`member_id\`. A scan of its 1.2 million rows takes about 190 ms, so a team of 210 waits 40 seconds.

An index on \`(member_id, starts_at)\` would fix it with no change to the code.`);
}

export function addIndex(chat: Simulation, tools: Workspace): void {
  chat.prompt('Add that index, without locking the table. Commit once staging shows that it helps.');
  chat.reply(
    'Built concurrently, it blocks no writes.',
    tools.write(MIGRATION, 'CREATE INDEX CONCURRENTLY shifts_by_member ON shifts (member_id, starts_at);\n'),
  );
  const migrate = 'npm run migrate -- staging';
  chat.reply('', tools.bash(migrate, 'error: CREATE INDEX CONCURRENTLY cannot run inside a transaction block', true));
  chat.reply(
    'The runner wraps each file in a transaction.',
    tools.bash('grep -n transaction scripts/migrate.ts', "18:  const bare = sql.startsWith('-- no-transaction');"),
  );
  chat.reply('', tools.edit(MIGRATION, 'CREATE', '-- no-transaction\nCREATE'));
  chat.reply('', tools.bash(migrate, 'applied 014-shift-index.sql (6.1s)'));
  chat.reply('', tools.bash(EXPLAIN, output.queryPlan('index')));
  chat.reply('The planner uses it.', fullTestRun(tools));
  chat.reply(
    '',
    tools.bash(
      'git add migrations && git commit -m "Index shifts by member for the payroll export"',
      '[main b72d05e] Index shifts by member for the payroll export\n 1 file changed, 2 insertions(+)',
    ),
  );
  chat.reply(
    "Committed as `b72d05e`. On staging, one member's query went from 191 ms to 0.4 ms. Production has not been migrated.",
  );
}

export function draftReleaseNotes(chat: Simulation, tools: Workspace): void {
  chat.prompt("Draft the release notes for tomorrow's deploy.");
  chat.reply('', tools.read('CHANGELOG.md'));
  chat.reply(
    'Two commits go out. The swaps branch does not.',
    tools.edit(
      'CHANGELOG.md',
      '## 2.7.0',
      `## 2.7.1

- You stay signed in when your computer wakes, also with several tabs open.
- The payroll export is much faster for large teams.

## 2.7.0`,
    ),
  );
  chat.reply(
    'The draft is in `CHANGELOG.md` as 2.7.1, not yet committed. Should it mention that migration 014 has to run first?',
  );
}
