// The daemon cannot tell which request an unparsable line was, so its refusal would never reach the caller.
import { WorktreesError } from './errors.js'

const MAX_LINE_BYTES = 4 * 1024 * 1024
const MAX_NESTING = 64
/** `JSON.stringify` writes a surrogate as an escape only when it is unpaired. Escaped backslashes are matched to skip them. */
const UNPAIRED_SURROGATE = /(\\\\)|\\ud[89a-f]\w\w/g

/** @param {unknown} value @param {number} levels @returns {boolean} */
const nestsDeeperThan = (value, levels) =>
  typeof value === 'object' && value !== null && (levels === 0 || Object.values(value).some((item) => nestsDeeperThan(item, levels - 1)))

/** One JSON-RPC line that the daemon is sure to parse. @param {object} message */
export function encodeLine(message) {
  if (nestsDeeperThan(message, MAX_NESTING)) throw new WorktreesError('invalid_params', "The arguments nest too deeply. Follow the tool's schema.")
  const line = JSON.stringify({ jsonrpc: '2.0', ...message }).replaceAll(UNPAIRED_SURROGATE, (_match, backslash) => backslash ?? '\ufffd')
  if (Buffer.byteLength(line) >= MAX_LINE_BYTES) throw new WorktreesError('message_too_large', 'The arguments exceed 4 MiB. Send shorter ones.')
  return `${line}\n`
}
