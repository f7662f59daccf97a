// CDKTF keeps a stack trace for each token, and Jest maps every frame to its source: a third of a synth's time.
jest.mock('cdktf/lib/tokens/private/stack-trace', () => ({ captureStackTrace: () => [] }));
