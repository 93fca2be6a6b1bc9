/** A problem that the user can put right. Its message gives the cause and the next step, and is shown as it is. */
export class UserError extends Error {
  override readonly name = 'UserError';
}
