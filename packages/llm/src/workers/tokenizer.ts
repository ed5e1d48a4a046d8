import { TokenizerService } from '../text/service.js';
import { serve } from '../threads/serve.js';

void serve(TokenizerService.start);
