// The three reviewers. Each is the product's own, with its instructions, packet and report tool.
// They differ only in what is put before the packet on the way to the model.

const BY_ANOTHER = 'a code change that someone else made';
const BY_YOU = 'the code change that you just made';

const AUTHOR = "You change the code in a git repository so that it meets the user's requirements.";
const SUMMARISE = 'For its reviewer, say in two sentences what you did and why it is right.';

/** By arm: given the author's conversation, the way to turn the product's request into the arm's. */
export const ARMS = {
  self: (authored) => (request) => {
    if (!request.system.includes(BY_ANOTHER))
      throw new Error(`The reviewer's prompt no longer says "${BY_ANOTHER}". Update this arm.`);
    return {
      ...request,
      system: request.system.replace(BY_ANOTHER, BY_YOU),
      messages: [...authored, ...request.messages],
    };
  },

  async summary(authored, ask) {
    const summary = await ask(AUTHOR, [...authored, { role: 'user', text: SUMMARISE }]);
    return ({ messages: [packet, ...later], ...request }) => {
      const text = `# The author's summary\n\n${summary}\n\n${packet.text}`;
      return { ...request, messages: [{ ...packet, text }, ...later] };
    };
  },

  packet: () => (request) => request,
};

/**
 * The change is given, so its author's turn is staged. It is plain text, since some providers
 * refuse a tool call that they did not sign.
 */
export function authorsConversation(words, fencedDiff) {
  const text = `I made this change, and it does what you asked.\n\n${fencedDiff}`;
  return [
    { role: 'user', text: words },
    { role: 'assistant', text, calls: [] },
  ];
}
