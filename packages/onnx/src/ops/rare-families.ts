import * as attention from './attention.js';
import * as containers from './containers.js';
import * as determinant from './determinant.js';
import * as flexAttention from './flex-attention.js';
import * as folding from './folding.js';
import * as legacy from './legacy.js';
import * as linearAttention from './linear-attention.js';
import * as loss from './loss.js';
import { MICROSOFT } from './microsoft/families.js';
import { LANGUAGE } from './microsoft/language/families.js';
import { SEARCH } from './microsoft/search/families.js';
import * as unprefixed from './microsoft/unprefixed.js';
import { ML } from './ml/families.js';
import * as ngrams from './ngrams.js';
import type { Families } from './operator.js';
import * as regions from './regions.js';
import * as scan from './scan.js';
import * as sequenceMap from './sequence-map.js';

import * as strings from './text/strings.js';
import * as unpooling from './unpooling.js';
import * as warping from './warping.js';

/** These are half of the package, so they load only for a model that needs more than the common ones. */
export const RARE: Families = {
  '': [
    attention,
    containers,
    determinant,
    folding,
    legacy,
    linearAttention,
    loss,
    ngrams,
    regions,
    scan,
    sequenceMap,
    strings,
    unpooling,
    unprefixed,
    warping,
  ],
  'ai.onnx.ml': ML,
  'ai.onnx.preview': [flexAttention],
  'com.microsoft': [...MICROSOFT, ...LANGUAGE, ...SEARCH],
};
