import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ButtonHTMLAttributes } from 'react'
import type { Icon } from './host/host'

export const TOOLTIP_DELAY_MS = 500

export function IconButton({ icon: Glyph, label, ...button }: { icon: Icon; label: string } & ButtonHTMLAttributes<HTMLButtonElement>) {
  return (
    <Tooltip label={label} side="bottom" delayMs={TOOLTIP_DELAY_MS}>
      <button type="button" className="dwt-icon-button" aria-label={label} {...button}>
        <Glyph size={16} />
      </button>
    </Tooltip>
  )
}
