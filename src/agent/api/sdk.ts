// The SDK's client, with everything explicit. It would otherwise look in the environment and in profiles on disk.

import Anthropic from '@anthropic-ai/sdk';
import { addressOf, type Credentials, headerProblem } from './address';

export function sdkFor(options: Credentials & { idleTimeout?: number }): Anthropic {
  const { apiKey, baseUrl, workspaceId = '', idleTimeout } = options;
  const problem = headerProblem('A key', apiKey) ?? headerProblem('A workspace ID', workspaceId);
  if (problem) throw new Error(problem);
  // No option keeps the constructor from reading this one.
  const customHeaders = process.env.ANTHROPIC_CUSTOM_HEADERS;
  delete process.env.ANTHROPIC_CUSTOM_HEADERS;
  try {
    return new Anthropic({
      apiKey,
      authToken: null,
      baseURL: addressOf(baseUrl),
      // A blank one would be refused.
      defaultHeaders: { 'anthropic-workspace-id': workspaceId.trim() || undefined },
      maxRetries: 0,
      streamIdleTimeout: idleTimeout,
      fetchOptions: { redirect: 'manual' },
      openTelemetry: false,
      logLevel: 'off',
    });
  } finally {
    if (customHeaders !== undefined) process.env.ANTHROPIC_CUSTOM_HEADERS = customHeaders;
  }
}
