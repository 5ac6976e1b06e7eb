import { once } from 'node:events';
import { createServer, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

/** Listens on loopback until the test ends, and gives the host and port. */
export async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A proxy that takes plain requests to `target`, whatever host they name, and wants a password for a tunnel. */
export async function startProxy(target: string) {
  const asked: string[] = [];
  const server = createServer((incoming, response) => {
    const { method, url, headers } = incoming;
    asked.push(`${method} ${url}`);
    const onward = request(target + new URL(url!).pathname, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward);
  });
  server.on('connect', ({ url }, socket) => {
    asked.push(`CONNECT ${url}`);
    socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
  });
  return { url: `http://${await listen(server)}`, asked };
}
