import { listFiles } from '../agent/tools/files/mentions';
import type { Toolbox } from '../agent/tools/toolbox';
import type { Services } from '../open/services';
import type { Mention } from '../views';

const MOST_SHOWN = 20;
/** Long enough to serve the keystrokes of one mention from one listing. */
const LISTING_LIFETIME = 10_000;

let listing: { at: number; toolbox: Toolbox; mentions: Promise<Mention[]> } | undefined;

/** Matches in the name come before matches in the folder, and short paths before long ones. */
export async function mentionsOf(services: Services, query: string): Promise<Mention[]> {
  if (!services.workspace) return [];
  // A change of the workspace's folders brings a new toolbox.
  const toolbox = services.toolbox();
  if (listing?.toolbox !== toolbox || Date.now() - listing.at > LISTING_LIFETIME)
    listing = { at: Date.now(), toolbox, mentions: allMentions(toolbox) };
  const wanted = query.toLowerCase();
  const isInName = ({ text }: Mention): number => Number(/[^/]*\/?$/.exec(text)![0].toLowerCase().includes(wanted));
  const matches = (await listing.mentions)
    .filter(({ text }) => text.toLowerCase().includes(wanted))
    .slice(0, 50 * MOST_SHOWN);
  return matches.toSorted((a, b) => isInName(b) - isInName(a)).slice(0, MOST_SHOWN);
}

export function mentionText(path: string): string {
  return /\s/.test(path) ? `"${path}"` : path;
}

async function allMentions(toolbox: Toolbox): Promise<Mention[]> {
  const files = await listFiles(toolbox);
  const folders = new Set(
    files.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))),
  );
  const paths = [
    ...files.map((path): Mention => ({ kind: 'file', text: mentionText(path) })),
    ...[...folders]
      .filter((path) => !path.endsWith('../'))
      .map((path): Mention => ({ kind: 'folder', text: mentionText(path) })),
  ];
  return [{ kind: 'problems', text: 'problems' }, ...paths.toSorted((a, b) => a.text.length - b.text.length)];
}
