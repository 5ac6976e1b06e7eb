import { useState } from 'preact/hooks';
import { useStore } from '../state/hooks';

/** Whether a line of the dock is open. A question or a plan needs the room, so it starts shut while each one waits. */
export function useFold(startsOpen: boolean, onChange?: (isOpen: boolean) => void): [boolean, () => void] {
  const waiting = useStore().consultation.value?.id;
  const [isOpen, setOpen] = useState(startsOpen);
  const [openBeside, setOpenBeside] = useState<string>();
  if (waiting) return [openBeside === waiting, () => setOpenBeside(openBeside === waiting ? undefined : waiting)];
  return [
    isOpen,
    () => {
      setOpen(!isOpen);
      onChange?.(!isOpen);
    },
  ];
}
