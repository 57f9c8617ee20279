import type { ComponentChildren, JSX } from 'preact';
import type { Tone } from '../page/model';

interface IconProps {
  name: string;
  tone?: Tone;
  /** For an icon that says something which the text beside it does not. */
  label?: string;
}

export function Icon({ name, tone, label }: IconProps): JSX.Element {
  const classes = `codicon codicon-${name} ${tone ?? ''}`;
  if (!label) return <i class={classes} aria-hidden="true" />;
  return <i class={classes} role="img" aria-label={label} title={label} />;
}

interface ButtonProps {
  look?: 'primary' | 'secondary' | 'quiet' | 'link';
  icon?: string;
  /** The tooltip, and the name of a button that has only an icon. */
  title?: string;
  disabled?: boolean;
  onClick: () => void;
  children?: ComponentChildren;
}

export function Button({ look = 'quiet', icon, children, ...rest }: ButtonProps): JSX.Element {
  return (
    <button type="button" class={look} aria-label={children ? undefined : rest.title} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export { Plain } from '../page/parts';
