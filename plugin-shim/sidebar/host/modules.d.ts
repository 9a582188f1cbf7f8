// The parts of the host's primitives that the sidebar uses. The page supplies the module.
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, FC, InputHTMLAttributes, ReactElement, ReactNode } from 'react'

  export const Button: FC<{ variant?: 'primary' | 'ghost' | 'outline'; size?: 'md' | 'sm' } & ButtonHTMLAttributes<HTMLButtonElement>>
  export const Input: FC<{ icon?: ReactNode } & InputHTMLAttributes<HTMLInputElement>>
  export const StateDot: FC<{ state: 'ongoing' | 'warning' | 'done' | 'error' }>
  export const Toast: FC<{ text: string; onDone(): void }>
  export const Tooltip: FC<{ label: string; side?: 'right' | 'bottom'; delayMs?: number; maxWidth?: number; disabled?: boolean; children: ReactElement }>
  export const Modal: FC<{ open: boolean; title: string; closeLabel: string; className?: string; footer?: ReactNode; children: ReactNode; onClose(): void }>
  export const Menu: FC<{
    open: boolean
    portal: boolean
    anchor: ReactNode
    items: { id: string; label: string; icon?: ReactNode; danger?: boolean; disabled?: boolean }[]
    getAnchorRect(): DOMRect
    onSelect(id: string): void
    onClose(): void
  }>
}

declare module '*.css' {
  const text: string
  export default text
}
