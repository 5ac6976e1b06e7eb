import type { Facilities } from '../../agent/tools/tool';
import type { OpenConversation } from '../open-conversation';

/** What an open conversation gives to the tools of its agent. */
export function facilitiesOf(_open: OpenConversation): Facilities {
  return {};
}
