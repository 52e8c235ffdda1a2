import { message } from '../parts/format.ts';

/** A destructive action, with what goes and what stays. */
export interface Question {
  title: string;
  goes: string;
  stays: string;
  /** The label of the button that does it. */
  verb: string;
  action: () => Promise<unknown>;
}

class Feedback {
  question = $state.raw<Question>();
  toast = $state.raw<{ text: string; failed: boolean }>();

  confirm(question: Question): void {
    this.question = question;
  }

  /** Runs an action, and says what it returns or why it failed. */
  async act(action: () => Promise<string>): Promise<void> {
    const toast = await action().then(
      (text) => ({ text, failed: false }),
      (failure: unknown) => ({ text: message(failure), failed: true }),
    );
    this.toast = toast;
    if (!toast.failed) setTimeout(() => this.toast === toast && (this.toast = undefined), 4000);
  }
}

export const feedback = new Feedback();
