/** A question or a plan is answered in words. Any other approval takes a yes or a no. */
export function isConsultation({ tool }: { tool: string }): boolean {
  return tool === 'ask' || tool === 'plan';
}
