import { Matchers, type MatchersData } from '../form/matchers.js';
import { serve } from '../threads/serve.js';

await serve((data: MatchersData) => new Matchers(data));
