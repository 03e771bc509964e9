// Takes apart statements that ZetaSQL has accepted, but that it cannot evaluate whole.

const TOKEN = /\s+|(?:--|#).*|\/\*[^]*?\*\/|('''|"""|['"`])(?:\\[^]|(?!\1)[^\\])*\1|[\p{L}\p{N}_]+|[^]/gu;

/** @param {string} sql @returns {string[]} with each comment as a space */
const tokensOf = (sql) => (sql.match(TOKEN) ?? []).map((token) => (/^(--|#|\/\*)/.test(token) ? ' ' : token));

/**
 * Cuts at a word or a symbol, wherever that is outside brackets and CASE.
 * @param {string} sql @param {string} separator in upper case @param {number} [most] parts
 */
export function split(sql, separator, most = Infinity) {
  const parts = [''];
  let depth = 0;
  for (const token of tokensOf(sql)) {
    const word = token.toUpperCase();
    if (depth === 0 && word === separator && parts.length < most) parts.push('');
    else parts[parts.length - 1] += token;
    depth += Number(['(', '[', 'CASE'].includes(word)) - Number([')', ']', 'END'].includes(word));
  }
  return parts.map((part) => part.trim());
}

const NAME = '(?:`[^`]+`|[\\p{L}_][\\p{L}\\p{N}_]*(?:-[\\p{L}\\p{N}_]+)*)';
const PATH = new RegExp(
  `${TOKEN.source.replace('[\'"`]', '[\'"]').replace('|[\\p{L}', `|(${NAME}(?:\\.${NAME})*)|[\\p{L}`)}`,
  'gu',
);
const CLAUSE =
  /^(?:WHERE|GROUP|HAVING|QUALIFY|WINDOW|ORDER|LIMIT|JOIN|LEFT|RIGHT|FULL|INNER|CROSS|ON|USING|UNION|INTERSECT|EXCEPT|SET|TABLESAMPLE)\b/i;

/**
 * Respells each path to one of these tables as a single name, since only a flat catalog can hold rows.
 * @param {string} sql @param {string[]} paths
 */
export function flattenPaths(sql, paths) {
  return sql.replace(PATH, (token, _quote, path, at) => {
    const name = path?.replaceAll('`', '');
    if (!paths.includes(name) || !name.includes('.')) return token;
    const after = sql.slice(at + token.length).trimStart();
    const takesAlias = !/\b(?:INSERT(?:\s+INTO)?|TABLE|VIEW|EXISTS)\s+$/i.test(sql.slice(Math.max(at - 40, 0), at));
    const lacksAlias = !/^[\w`]/.test(after) || CLAUSE.test(after);
    return `\`${name}\`${takesAlias && lacksAlias ? ` AS \`${name.split('.').at(-1)}\`` : ''}`;
  });
}

/** @param {string} name perhaps quoted */
export const unquoted = (name) => name.replaceAll('`', '');

/** @param {string} text that starts with a list in brackets @returns {[string[], string]} its items, and the rest */
export function takeList(text) {
  const [list, rest = ''] = split(text.slice(1), ')', 2);
  return [split(list, ','), rest];
}

/** @param {string} item of FROM @returns {[string, string]} its table or subquery, and its alias */
export function takeAlias(item) {
  const tokens = tokensOf(item).filter((token) => token.trim());
  const alias = tokens.at(-1) ?? '';
  if (alias === ')') return [item, '_unnamed'];
  return [tokens.length === 1 ? item : item.slice(0, -alias.length).replace(/\s+(AS\s*)?$/i, ''), alias];
}
