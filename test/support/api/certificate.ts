import { generateKeyPairSync, sign } from 'node:crypto';

/** A DER value of under 256 bytes. */
function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  return Buffer.concat([Buffer.from([tag, ...(body.length < 128 ? [] : [0x81]), body.length]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);

/** A key and a certificate that nobody trusts, made afresh so that no private key is committed. */
export function selfSigned(): { key: string; cert: string } {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const ed25519 = sequence(der(6, Buffer.from([43, 101, 112])));
  const name = sequence(der(0x31, sequence(der(6, Buffer.from([85, 4, 3])), der(12, Buffer.from('test')))));
  const validity = sequence(...['200101000000Z', '491231000000Z'].map((time) => der(23, Buffer.from(time))));
  const serial = der(2, Buffer.from([1]));
  const claims = sequence(serial, ed25519, name, validity, name, publicKey.export({ type: 'spki', format: 'der' }));
  const certificate = sequence(claims, ed25519, der(3, Buffer.from([0]), sign(null, claims, privateKey)));
  return {
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
    cert: `-----BEGIN CERTIFICATE-----\n${certificate.toString('base64')}\n-----END CERTIFICATE-----\n`,
  };
}
