import { type Entry, listOf, objectOf, stringOf } from '../lines/entry';
import type { Place, ThreadStep } from './facts';

/** The earlier steps that a boundary's metadata names as staying in the context. */
export function preservedBy(metadata: Entry, places: ReadonlyMap<string, Place>): Set<ThreadStep> {
  const originalOf = (uuid: unknown): string => places.get(stringOf(uuid) ?? '')?.original ?? stringOf(uuid) ?? '';
  const stepOf = (uuid: unknown): ThreadStep | undefined => places.get(originalOf(uuid))?.step;
  // A step is preserved with its first line; a preserved attachment alone does not hold the step above it.
  const begunBy = (uuid: unknown): ThreadStep[] =>
    [stepOf(uuid)].filter((step): step is ThreadStep => step !== undefined && step.id === originalOf(uuid));
  const listed = listOf(objectOf(metadata.preservedMessages).uuids).flatMap(begunBy);
  const { headUuid, tailUuid } = objectOf(metadata.preservedSegment);
  const head = listed.length > 0 ? undefined : stepOf(headUuid);
  if (head) {
    for (let step = stepOf(tailUuid); step && step.depth > head.depth; step = step.parent) listed.push(step);
    listed.push(...begunBy(headUuid));
  }
  return new Set(listed);
}
