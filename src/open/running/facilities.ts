import type { Facilities } from '../../agent/tools/tool';
import type { OpenConversation } from '../open-conversation';

/** What an open conversation gives to the tools of its agent. */
export function facilitiesOf(open: OpenConversation): Facilities {
  return {
    project: () => open.fileProblems.project(),
    servers: open.services.servers,
    jobs: open.jobs,
    delegate: (assignment, signal) => open.subagents.run(assignment, signal),
    consult: (approval, signal) => open.approvals.consult(approval, signal),
  };
}
