import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import type { InputHTMLAttributes, ReactNode } from 'react'
import { useApp } from '../app'
import { placeIcons } from '../icons'
import { COLORS, ICONS, type Look } from '../model/api'

interface Value<T> {
  value: T
  onChange(value: T): void
}

export const Field = ({ label, children }: { label: string; children: ReactNode }) => (
  <label className="dwt-field">
    <span>{label}</span>
    {children}
  </label>
)

export const TextField = ({ label, onChange, ...input }: { label: string } & Value<string> & Omit<InputHTMLAttributes<HTMLInputElement>, 'onChange'>) => (
  <Field label={label}>
    <Input spellCheck={false} onChange={(event) => onChange(event.target.value)} {...input} />
  </Field>
)

export function NoteField({ value, onChange }: Value<string>) {
  const { t } = useApp()
  return (
    <Field label={t('field.note')}>
      <textarea rows={3} value={value} onChange={(event) => onChange(event.target.value)} />
    </Field>
  )
}

interface Choice<T> {
  value: T
  label: string
  face?: ReactNode
}

/** Real radio buttons, so that the keyboard and screen readers work; each shows its `face` or its label. */
export function Choices<T extends string>({ label, choices, value, onChange }: { label: string; choices: Choice<T>[] } & Value<T>) {
  return (
    <div className="dwt-choices" role="radiogroup" aria-label={label}>
      {choices.map((choice) => (
        <label key={choice.value} className={choice.face ? 'dwt-swatch' : 'dwt-segment'}>
          <input type="radio" name={label} aria-label={choice.label} checked={choice.value === value} onChange={() => onChange(choice.value)} />
          {choice.face ?? choice.label}
        </label>
      ))}
    </div>
  )
}

export function LookField({ value, onChange }: Value<Look>) {
  const { t } = useApp()
  const iconChoices = ICONS.map((icon) => {
    const Glyph = placeIcons[icon]
    return { value: icon, label: t(`icon.${icon}`), face: <span className="dwt-tinted" data-color={value.color}><Glyph size={16} /></span> }
  })
  const colorChoices = COLORS.map((color) => ({ value: color, label: t(`color.${color}`), face: <span className="dwt-tinted dwt-dot" data-color={color} /> }))
  return (
    <div className="dwt-field">
      <span>{t('field.look')}</span>
      <Choices label={t('field.icon')} choices={iconChoices} value={value.icon} onChange={(icon) => onChange({ ...value, icon })} />
      <Choices label={t('field.color')} choices={colorChoices} value={value.color} onChange={(color) => onChange({ ...value, color })} />
    </div>
  )
}
