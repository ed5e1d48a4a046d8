// For each format of a string, a pattern that only strings of that format match.

const HEX = '[0-9a-fA-F]';
const LEAP_YEAR = '(\\d\\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)';
const DAY = '((0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)';
const DATE = `(?!0000)(\\d{4}-${DAY}|${LEAP_YEAR}-02-29)`;
const MINUTE = '([01]\\d|2[0-3]):[0-5]\\d';
const TIME = `${MINUTE}:[0-5]\\d(\\.\\d{1,9})?(Z|[+-]${MINUTE})`;
const COUNT = '\\d{1,9}';
const DAYS = `(${COUNT}Y(${COUNT}M(${COUNT}D)?)?|${COUNT}M(${COUNT}D)?|${COUNT}D)`;
const HOURS = `T(${COUNT}H(${COUNT}M(${COUNT}S)?)?|${COUNT}M(${COUNT}S)?|${COUNT}S)`;

/** Six labels of 40 characters, with their dots, are within the 253 of a name. */
const LABEL = '(?![a-zA-Z0-9]{2}--)[a-zA-Z0-9]([a-zA-Z0-9-]{0,38}[a-zA-Z0-9])?';
const HOST = `${`(${LABEL}\\.`.repeat(5)}${')?'.repeat(5)}[a-zA-Z]{2,24}`;
const ATOM = "[a-zA-Z0-9_'+-]+";
/** The grammars of addresses do not bound their labels. */
const SUBDOMAIN = '[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*\\.';
const DOMAIN = `(${SUBDOMAIN})*[a-zA-Z]{2,}`;
const EMAIL = `${ATOM}(\\.${ATOM})*@${SUBDOMAIN}${DOMAIN}`;
const OCTET = '(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = `${OCTET}(\\.${OCTET}){3}`;
const GROUP = `${HEX}{1,4}`;
const IPV6 = [
  `${GROUP}(:${GROUP}){7}`,
  ...Array.from({ length: 8 }, (_, before) => `${groups(before)}::${groups(7 - before)}`),
].join('|');

const IN_PATH = `([\\w.~!$&'()*+,;=:@-]|%${HEX}{2})`;
const PATH = `(/${IN_PATH}+)*/?`;
const QUERY = `(\\?(${IN_PATH}|[/?])*)?(#(${IN_PATH}|[/?])*)?`;
const SCHEME = '[a-z][a-z0-9+.-]{0,15}';
const WEB = `(${DOMAIN}|${IPV4})(:[1-5]?\\d{1,4})?${PATH}${QUERY}`;
const URI = `${SCHEME}://${WEB}|(mailto|urn|tel|data):${IN_PATH}+${PATH}|file://(?=/)${PATH}`;
const REFERENCE = `${URI}|([\\w.~-]+)?${PATH}${QUERY}`;
const POINTER = '(/([^~/]|~[01])*)*';

/** Up to so many groups of an IPv6 address. */
function groups(most: number): string {
  return most === 0 ? '' : `(${GROUP}(:${GROUP}){0,${most - 1}})?`;
}

function uuid(version: string, variant: string): string {
  return `${HEX}{8}-${HEX}{4}-${version}${HEX}{3}-${variant}${HEX}{3}-${HEX}{12}`;
}

const FORMATS = new Map(
  Object.entries({
    date: DATE,
    time: TIME,
    'date-time': `${DATE}T${TIME}`,
    duration: `P(${COUNT}W|${DAYS}(${HOURS})?|${HOURS})`,
    email: EMAIL,
    'idn-email': EMAIL,
    hostname: HOST,
    'idn-hostname': HOST,
    ipv4: IPV4,
    ipv6: IPV6,
    uri: URI,
    iri: URI,
    url: `https?://${SUBDOMAIN}${DOMAIN}((?=/)${PATH}${QUERY})?`,
    'uri-reference': REFERENCE,
    'iri-reference': REFERENCE,
    'uri-template': `([\\w.~!$&()*+,;=:@/?#-]|\\{\\w+\\})*`,
    uuid: uuid(HEX, HEX),
    ...Object.fromEntries([...'1345678'].map((digit) => [`uuid${digit}`, uuid(digit, '[89abAB]')])),
    'json-pointer': POINTER,
    'relative-json-pointer': `(0|[1-9]\\d{0,8})(#|${POINTER})`,
    regex: '\\^?(([\\w .@:/-]|\\\\[dswDSW.]|\\[(a-z|A-Z|0-9|_)+\\])([*+?]|\\{\\d\\})?|\\|)*\\$?',
    byte: '([a-zA-Z0-9+/]{4})*([a-zA-Z0-9+/]{2}==|[a-zA-Z0-9+/]{3}=)?',
  }),
);

/** Nothing for a format that is not known, which JSON Schema takes as a remark. */
export function patternOfFormat(format: string): string | undefined {
  const pattern = FORMATS.get(format);
  return pattern && `^(${pattern})$`;
}
