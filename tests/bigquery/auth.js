// Google's token endpoint, for one service account and one user, both made up.
import { generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import { ApiError } from './errors.js';

/** @import {Proto} from './zetasql.js' */

const SCOPES = ['bigquery', 'cloud-platform'].map((name) => `https://www.googleapis.com/auth/${name}`);
const HOUR = 3600;

/** @param {string} part @returns {Proto} */
const decode = (part) => JSON.parse(Buffer.from(part, 'base64url').toString());

export class Authority {
  /** @type {Set<string>} those that have not expired */
  tokens = new Set();
  secondsValid = HOUR;

  /** @param {string} tokenUri @param {string} project */
  constructor(tokenUri, project) {
    const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    this.publicKey = publicKey;
    this.key = {
      type: 'service_account',
      project_id: project,
      private_key_id: randomUUID(),
      private_key: String(privateKey.export({ type: 'pkcs8', format: 'pem' })),
      client_email: `tests@${project}.invalid`,
      token_uri: tokenUri,
    };
    this.user = {
      type: 'authorized_user',
      client_id: 'tests.invalid',
      client_secret: randomUUID(),
      refresh_token: randomUUID(),
      token_uri: tokenUri,
    };
  }

  /** @param {string} jwt @returns {string | undefined} what is wrong with it */
  faultOf(jwt) {
    const [header, claims, signature = ''] = jwt.split('.');
    if (!verify('sha256', Buffer.from(`${header}.${claims}`), this.publicKey, Buffer.from(signature, 'base64url')))
      return 'Invalid JWT Signature.';
    const { iss, aud, iat, exp, scope = '' } = decode(claims);
    const now = Date.now() / 1000;
    if (decode(header).alg !== 'RS256' || iss !== this.key.client_email) return 'Invalid JWT.';
    if (aud !== this.key.token_uri && aud !== 'https://oauth2.googleapis.com/token')
      return 'Invalid JWT: Failed audience check.';
    if (!(iat <= now + 60 && now < exp && exp - iat <= HOUR)) return 'Invalid JWT: Token must be a short-lived token.';
    return SCOPES.some((wanted) => scope.split(' ').includes(wanted)) ? undefined : 'Invalid OAuth scope.';
  }

  /** @param {URLSearchParams} form @returns {{status: number, body: Proto}} */
  grant(form) {
    /** @type {Proto} */
    const user = this.user;
    const isUser =
      form.get('grant_type') === 'refresh_token' &&
      ['client_id', 'client_secret', 'refresh_token'].every((name) => form.get(name) === user[name]);
    const isSigned = form.get('grant_type') === 'urn:ietf:params:oauth:grant-type:jwt-bearer';
    const fault = isSigned
      ? this.faultOf(form.get('assertion') ?? '')
      : !isUser && 'Token has been expired or revoked.';
    if (fault) return { status: 400, body: { error: 'invalid_grant', error_description: fault } };
    return { status: 200, body: { access_token: this.issue(), expires_in: this.secondsValid, token_type: 'Bearer' } };
  }

  issue() {
    const token = `token-${randomUUID()}`;
    this.tokens.add(token);
    return token;
  }

  /** @param {string} [header] */
  check(header = '') {
    if (!header.startsWith('Bearer ') || !this.tokens.has(header.slice('Bearer '.length)))
      throw new ApiError('authError', 'Request had invalid authentication credentials.');
  }
}
