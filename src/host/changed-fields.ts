/** The fields whose JSON differs from what `posted` holds, which is brought up to date. Undefined when none does. */
export function changedFields<State extends object>(
  posted: Record<string, string>,
  state: State,
): Partial<State> | undefined {
  const changes = Object.entries(state).filter(([key, value]) => {
    const before = posted[key];
    return (posted[key] = JSON.stringify(value)) !== before;
  });
  return changes.length > 0 ? (Object.fromEntries(changes) as Partial<State>) : undefined;
}
