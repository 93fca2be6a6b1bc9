const outcomes = [];

export const seconds = (value) => (value < 1 ? `${(value * 1000).toFixed(0)} ms` : `${value.toFixed(2)} s`);
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(bytes < 1e8 ? 1 : 0)} MB`;
export const times = (ratio) => `${ratio.toFixed(ratio < 2 ? 2 : 1)}x`;

/** Prints a figure that has no target. */
export function note(label, text) {
  console.log(`          ${label}: ${text}`);
}

function judge(isMet, label, text) {
  outcomes.push(isMet);
  console.log(`  ${isMet ? 'met   ' : 'MISSED'}  ${label}: ${text}`);
}

export function atMost(label, value, limit, format = seconds) {
  judge(value <= limit, label, `${format(value)} (target: at most ${format(limit)})`);
}

/** `ours` and `peer` come from `measure`. */
export function fasterThan(label, ours, peer, target) {
  const ratio = peer.seconds / ours.seconds;
  judge(
    ratio >= target,
    label,
    `${seconds(ours.seconds)} against ${seconds(peer.seconds)}, ${times(ratio)} (target: ${times(target)})`,
  );
}

export const summary = () => `${outcomes.filter(Boolean).length} of ${outcomes.length} targets met`;
