import { Button, Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import { type FormEvent, type ReactNode, useEffect, useId, useRef, useState } from 'react'
import { useApp } from '../app'
import { messageOf } from '../model/api'

const FOCUSABLE = ':is(button, input, select, textarea, summary, [tabindex="0"]):not(:disabled)'

/** Moves the focus into the dialog, keeps it there and gives it back. rc.8's modal does none of that. */
function useFocusTrap() {
  const form = useRef<HTMLFormElement>(null)
  const [opener] = useState(document.activeElement as HTMLElement | null)
  useEffect(() => {
    const dialog = form.current?.closest('[role=dialog]')
    const stops = (within = dialog) => [...(within?.querySelectorAll<HTMLElement>(FOCUSABLE) ?? [])].filter((each) => each.checkVisibility())
    if (!form.current?.contains(document.activeElement)) (stops(form.current)[0] ?? stops()[0]).focus()
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.key !== 'Tab') return
      const all = event.shiftKey ? stops().reverse() : stops()
      if (document.activeElement !== all.at(-1) && dialog?.contains(document.activeElement)) return
      event.preventDefault()
      all[0].focus()
    }
    addEventListener('keydown', onKeyDown, true)
    return () => {
      removeEventListener('keydown', onKeyDown, true)
      opener?.focus()
    }
  }, [opener])
  return form
}

interface Props {
  title: string
  size?: 'medium' | 'large'
  problem?: string
  /** The dialog closes when `run` succeeds, unless that has shown another and gives `'replaced'`. */
  submit?: { label: string; disabled?: boolean; danger?: boolean; run(): Promise<unknown> }
  children?: ReactNode
}

export function Dialog({ title, size, problem, submit, children }: Props) {
  const { t, show } = useApp()
  const id = useId()
  const form = useFocusTrap()
  const [state, setState] = useState<{ busy?: boolean; problem?: string }>({})
  const close = () => !state.busy && show(null)

  async function onSubmit(event: FormEvent) {
    event.preventDefault()
    if (!submit || submit.disabled || state.busy) return
    setState({ busy: true })
    try {
      if ((await submit.run()) !== 'replaced') show(null)
    } catch (error) {
      setState({ problem: messageOf(error) })
    }
  }

  const footer = (
    <>
      <Button variant="outline" disabled={state.busy} onClick={close}>{t(submit ? 'cancel' : 'done')}</Button>
      {submit && (
        <Button variant={submit.danger ? 'outline' : 'primary'} className={submit.danger ? 'dwt-danger' : undefined} type="submit" form={id} disabled={submit.disabled || state.busy}>
          {state.busy ? t('working') : submit.label}
        </Button>
      )}
    </>
  )
  const shownProblem = state.problem ?? problem
  return (
    <Modal open title={title} closeLabel={t('close')} className={`dwt-dialog dwt-dialog-${size ?? 'small'}`} footer={footer} onClose={close}>
      <form ref={form} id={id} className="dwt-form" onSubmit={onSubmit}>{children}</form>
      {shownProblem && <p className="dwt-problem" role="alert">{shownProblem}</p>}
    </Modal>
  )
}

export const Notice = ({ title, text }: { title: string; text: string }) => <Dialog title={title} size="medium" problem={text} />
