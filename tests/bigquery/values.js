// ZetaSQL's types and values, as BigQuery's REST API spells them.
import { ApiError } from './errors.js';

/** @import {Column, Proto} from './zetasql.js' */

/** @type {Record<string, string>} */
const REST_TYPES = { BOOL: 'BOOLEAN', INT64: 'INTEGER', DOUBLE: 'FLOAT', STRUCT: 'RECORD' };

/** @param {Proto} type */
const kindOf = (type) => String(type.typeKind).slice('TYPE_'.length);

/** @param {Proto} type @returns {Column[]} */
const membersOf = (type) =>
  type.structType.field.map((/** @type {Proto} */ field) => ({ name: field.fieldName, type: field.fieldType }));

/** @param {Proto} value */
export const isNull = (value) => Object.keys(value).length === 0;

/** @param {Proto} type @returns {string} */
export function sqlType(type) {
  if (type.arrayType) return `ARRAY<${sqlType(type.arrayType.elementType)}>`;
  if (type.structType) return structType(membersOf(type));
  return kindOf(type) === 'DOUBLE' ? 'FLOAT64' : kindOf(type);
}

/** @param {Column[]} columns */
export const structType = (columns) =>
  `STRUCT<${columns.map(({ name, type }) => `\`${name}\` ${sqlType(type)}`).join(', ')}>`;

/** @param {Column[]} columns @returns {Proto} a TableSchema */
export function restSchema(columns) {
  const fields = columns.map(({ name, type, required }) => {
    const element = type.arrayType?.elementType ?? type;
    return {
      name,
      type: REST_TYPES[kindOf(element)] ?? kindOf(element),
      mode: type.arrayType ? 'REPEATED' : required ? 'REQUIRED' : 'NULLABLE',
      ...(element.structType && restSchema(membersOf(element))),
    };
  });
  return { fields };
}

/** @param {number} number */
function floatText(number) {
  if (!Number.isFinite(number)) return String(number);
  if (number === 0) return Object.is(number, -0) ? '-0.0' : '0.0';
  const isPlain = Math.abs(number) >= 1e-3 && Math.abs(number) < 1e7;
  const [digits, exponent] = (isPlain ? String(number) : number.toExponential()).split('e');
  return `${digits}${digits.includes('.') ? '' : '.0'}${isPlain ? '' : `E${Number(exponent)}`}`;
}

/** @param {Buffer} bytes two's complement, least significant first @param {number} scale */
function decimalText(bytes, scale) {
  const scaled = BigInt.asIntN(bytes.length * 8, BigInt(`0x${Buffer.from(bytes).reverse().toString('hex')}`));
  const digits = String(scaled < 0 ? -scaled : scaled).padStart(scale + 1, '0');
  return `${scaled < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`.replace(/\.?0*$/, '');
}

/** @param {bigint} bits @param {number} from @param {number} width @param {number} digits */
const field = (bits, from, width, digits) => String(BigInt.asUintN(width, bits >> BigInt(from))).padStart(digits, '0');

/** @param {bigint} bits @param {number} nanos */
const clockText = (bits, nanos) =>
  `${field(bits, 12, 5, 2)}:${field(bits, 6, 6, 2)}:${field(bits, 0, 6, 2)}` +
  (nanos ? `.${String(nanos / 1000).padStart(6, '0')}` : '');

/** @type {Record<string, (content: any, wholeMicros: boolean) => string>} */
const SPELLERS = {
  boolValue: String,
  int64Value: String,
  stringValue: String,
  jsonValue: String,
  doubleValue: floatText,
  bytesValue: (bytes) => bytes.toString('base64'),
  numericValue: (bytes) => decimalText(bytes, 9),
  bignumericValue: (bytes) => decimalText(bytes, 38),
  dateValue: (days) => new Date(days * 86_400_000).toISOString().slice(0, 10),
  timeValue: (bits) => clockText(BigInt(bits) >> 30n, Number(BigInt.asUintN(30, BigInt(bits)))),
  datetimeValue({ bitFieldDatetimeSeconds, nanos }) {
    const bits = BigInt(bitFieldDatetimeSeconds);
    return `${field(bits, 26, 14, 4)}-${field(bits, 22, 4, 2)}-${field(bits, 17, 5, 2)}T${clockText(bits, nanos)}`;
  },
  timestampValue({ seconds = '0', nanos = 0 }, wholeMicros) {
    const micros = BigInt(seconds) * 1_000_000n + BigInt(nanos / 1000);
    return wholeMicros ? String(micros) : floatText(Number(micros) / 1e6);
  },
};

/** @param {Proto[]} cells @param {boolean} wholeMicros `formatOptions.useInt64Timestamp` @returns {Proto} */
export const restRow = (cells, wholeMicros) => ({ f: cells.map((cell) => restCell(cell, wholeMicros)) });

/** @param {Proto} value @param {boolean} wholeMicros @returns {Proto} */
function restCell(value, wholeMicros) {
  if (isNull(value)) return { v: null };
  if (value.arrayValue) return { v: restRow(value.arrayValue.element ?? [], wholeMicros).f };
  if (value.structValue) return { v: restRow(value.structValue.field ?? [], wholeMicros) };
  const [[kind, content]] = Object.entries(value);
  return { v: SPELLERS[kind](content, wholeMicros) };
}

/** A value as a table or a result holds it. @param {Proto} value @param {Column} column */
export function stored(value, { name, type, required }) {
  if (required && isNull(value)) throw new ApiError('invalidQuery', `Required field ${name} cannot be null`);
  if (value.arrayValue?.element?.some(isNull))
    throw new ApiError('invalidQuery', `Array cannot have a null element; error in writing field ${name}`);
  return type.arrayType && isNull(value) ? { arrayValue: {} } : value;
}

/** The bytes that reading a value is billed for. @param {Proto} value @returns {number} */
export function sizeOf(value) {
  const parts = value.arrayValue?.element ?? value.structValue?.field;
  if (parts) return parts.reduce((/** @type {number} */ sum, /** @type {Proto} */ part) => sum + sizeOf(part), 0);
  if (isNull(value) || value.arrayValue) return 0;
  const text = value.stringValue ?? value.bytesValue;
  if (text !== undefined) return 2 + Buffer.byteLength(text);
  return 'boolValue' in value ? 1 : value.numericValue ? 16 : value.bignumericValue ? 32 : 8;
}
