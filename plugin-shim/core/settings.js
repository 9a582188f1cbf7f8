import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { fileURLToPath } from 'node:url'
import { WorktreesError } from './errors.js'

/**
 * @typedef {{ name: string, switch: string, description: string, parameters: object }} ToolSchema
 * @typedef {{ register: Record<string, boolean>, sidebar: boolean, daemonPath?: string }} Settings
 */

/** @type {{ protocol: number, tools: ToolSchema[], project_tools: ToolSchema[] } & Settings} */
export const schema = JSON.parse(readFileSync(new URL('../schema.generated.json', import.meta.url), 'utf8'))

const BINARY = 'dsh-worktrees'
const PACKAGED_BINARY = fileURLToPath(new URL(`../bin/${BINARY}`, import.meta.url))

/** @param {Settings} settings */
export function findBinary({ daemonPath }) {
  if (daemonPath) return daemonPath.replace(/^~(?=\/)/, homedir)
  return existsSync(PACKAGED_BINARY) ? PACKAGED_BINARY : BINARY
}

/**
 * Splits the plugin row's `config`. Three keys never reach the daemon, so they alone are checked here.
 * @param {any} row
 * @returns {{ settings: Settings, daemonConfig: object, problem?: WorktreesError }}
 */
export function readRow(row) {
  const { register, sidebar, daemonPath, ...daemonConfig } = row ?? {}
  const problem = findProblem(register ?? {}, sidebar ?? true, daemonPath ?? '')
  if (problem) return { settings: schema, daemonConfig, problem: new WorktreesError('invalid_config', problem) }
  return {
    settings: { register: { ...schema.register, ...register }, sidebar: sidebar ?? schema.sidebar, daemonPath },
    daemonConfig,
  }
}

/** @param {unknown} register @param {unknown} sidebar @param {unknown} daemonPath */
function findProblem(register, sidebar, daemonPath) {
  if (typeof sidebar !== 'boolean') return '`sidebar` must be true or false.'
  if (typeof daemonPath !== 'string') return '`daemonPath` must be a path.'
  if (typeof register !== 'object') return '`register` must map tool switches to true or false.'
  for (const [key, value] of Object.entries(register ?? {})) {
    if (!Object.hasOwn(schema.register, key)) {
      return `Unknown key \`register.${key}\`. The switches are ${Object.keys(schema.register).join(', ')}.`
    }
    if (typeof value !== 'boolean') return `\`register.${key}\` must be true or false.`
  }
  return undefined
}
