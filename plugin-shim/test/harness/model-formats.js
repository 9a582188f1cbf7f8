// The two wire formats that dsh speaks to a model. A step is `{ text }` or `{ calls: [{ id, name, args }] }`.

const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []))
const textOf = (content) => blocksOf(content).map((block) => block.text ?? '').join('')

/** Hosts before 0.2. */
export const chatCompletions = {
  read(body) {
    const all = body.messages.map(({ role, content, tool_call_id }) => ({ role, text: textOf(content), callId: tool_call_id }))
    return {
      model: body.model,
      system: all.filter(({ role }) => role === 'system').map(({ text }) => text).join('\n'),
      tools: (body.tools ?? []).map((tool) => tool.function),
      messages: all.filter(({ role }) => role !== 'system'),
    }
  },

  write({ text, calls }) {
    const tool_calls = calls?.map(({ id, name, args }, index) => ({
      index,
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    }))
    const chunk = {
      choices: [{ index: 0, delta: { role: 'assistant', content: text, tool_calls }, finish_reason: calls ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: 1, completion_tokens: 1 },
    }
    return `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`
  },
}

/** Hosts from 0.2 on. */
export const messages = {
  read: (body) => ({
    model: body.model,
    system: textOf(body.system),
    tools: (body.tools ?? []).map(({ name, description, input_schema }) => ({ name, description, parameters: input_schema })),
    messages: body.messages.flatMap(({ role, content }) =>
      blocksOf(content).map((block) =>
        block.type === 'tool_result'
          ? { role: 'tool', text: textOf(block.content), callId: block.tool_use_id }
          : { role, text: block.text ?? '' },
      ),
    ),
  }),

  write({ text, calls }) {
    const blocks = calls?.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args })) ?? [{ type: 'text', text }]
    return [
      { type: 'message_start', message: { usage: { input_tokens: 1, output_tokens: 0 } } },
      ...blocks.flatMap((content_block, index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: calls ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
      { type: 'message_stop' },
    ]
      .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
      .join('')
  },
}
