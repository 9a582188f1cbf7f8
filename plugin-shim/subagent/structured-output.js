/** @import { Context, Execution } from '../core/host-types.js' */

const TOOL = 'structured_output'

/**
 * Gives a child the tool with which it hands back a value of the shape that its caller asked for.
 * @param {Context} scope the child's
 * @param {object} schema
 * @returns {() => unknown} the value, once the child has given one
 */
export function collectStructuredOutput(scope, schema) {
  /** @type {unknown} */
  let accepted
  scope.tools.register({
    name: TOOL,
    description: 'Hand back your result. This ends your turn, so call it last.',
    parameters: schema,
    // The host checks a tool's output and not its arguments, so returning them has them checked.
    output: { schema, render: () => [{ type: 'text', text: 'Recorded.' }] },
    /** @param {unknown} value @param {Execution} execution */
    async execute(value, execution) {
      execution.concludeTurn()
      return value
    },
  })
  scope.on('tools/result', (/** @type {Execution} */ execution, /** @type {{ isError: boolean }} */ result) => {
    if (execution.name === TOOL && !result.isError) accepted ??= execution.arguments
  })
  scope.get('systemPrompt').section({
    name: `tool:${TOOL}`,
    order: 190,
    text: `Your result counts only if you pass it to the \`${TOOL}\` tool. A reply in text is not read.`,
  })
  return () => accepted
}
