/* The classes of words that errors are made of. Each is a list of phrases for plain_has(). */
#ifndef CLASSIFY_VOCABULARY_H
#define CLASSIFY_VOCABULARY_H

/* Comparisons. */
#define WORDS_EXCESS                                                                              \
    "exceed*|too long|too large|too big|too many|too high|longer than|larger than|greater than|"  \
    "bigger than|higher than|more than|over limit|above|beyond|surpass*|overflow*|not fit|t fit|" \
    "cannot fit|超过|超出|超限|超长|过长|太长|大于"
#define WORDS_BOUND "less than|fewer than|shorter than|smaller than|at most|within"
#define WORDS_LEAST "minimum|min|at least|too few|too small|too short"
#define WORDS_MOST "maximum|max|limit|up"

/* Sizes. "Context" alone is none: a gateway written in Go says "context deadline exceeded". */
#define WORDS_WINDOW                                                                          \
    "context length|context window*|context size|context limit|context tokens|token context|" \
    "max context|maximum context|model context|available context|n ctx|num ctx|model len|"    \
    "model length|seq len|sequence length|max position embeddings|max message tokens|上下文"
#define WORDS_PROMPT_SIZE                                                                        \
    "input token*|prompt token*|message tokens|request tokens|tokens in request|"                \
    "tokens in prompt|tokens in input|tokens in messages|input length|prompt length|"            \
    "messages length|conversation length|length prompt|length input|length messages|input size|" \
    "prompt size|request size|body size|payload size|input characters|inputs tokens|"            \
    "total message size|输入长度|输入内容|输入的|输入 token*|请求体"
#define WORDS_PROMPT "prompt|input|messages|conversation|history|request|输入"
#define WORDS_TOKENS "tokens|token count|token limit|token length|token 数|token 总|token 超"
#define WORDS_OVERFLOW                                                                        \
    "prompt too long|prompt too large|input too long|input too large|request too long|"       \
    "request too large|messages too long|conversation too long|history too long|"             \
    "payload too large|entity too large|body too large|context too long|context too large|"   \
    "context exceeded|context overflow*|context full|context window full|out context window|" \
    "prompt exceeds|token limit exceeded|exceeded token limit|input exceeds|history exceeds|" \
    "conversation exceeds|request too big|context reached|context limit reached|"             \
    "context length reached|context window reached|not enough context|prompt 超"
#define WORDS_TOKEN_LIMIT                                                                    \
    "max tokens|max token|maxtokens|maximum tokens|max completion tokens|max output tokens|" \
    "max new tokens|maximum output|output token*|completion token*|num predict|max gen len"

/* What else can be too large, or be counted in other units than tokens. */
#define WORDS_PART                                                                              \
    "image*|pdf|file|video|audio|array|string|schema|description|stop sequence*|budget tokens|" \
    "thinking budget|图片"
#define WORDS_BYTES "byte*|kb|mb|mib|char*|字符"

/* Limits that pass by themselves. */
#define WORDS_RATE "rate limit*|ratelimit*|throttl*|too many requests|限流|频率|速率"
#define WORDS_BRIEF                                                                         \
    "minute|per min|per second|per sec|tpm|rpm|itpm|otpm|qps|qpm|rps|concurren*|in flight|" \
    "每分钟|每秒|并发"
#define WORDS_THROTTLED                                                            \
    "rate limited|throttl*|too many requests|slow down|too frequent*|too quickly|" \
    "too many concurrent|限流|频繁"

/* Allowances. "Quota" or "billing" alone means nothing, as ordinary rate limits use both. */
#define WORDS_SPENT                                                                            \
    "reached|exceed*|exhaust*|used up|used all|hit|depleted|consumed|limited|run out|ran out|" \
    "已达|达到|用完|用尽|耗尽|超过|超出"
#define WORDS_ALLOWANCE "limit|limits|limited|quota*|allowance|allocation|cap|上限|限额|额度|配额"
#define WORDS_LONG_PERIOD                                                     \
    "daily|weekly|monthly|today|day|week|month|billing cycle|billing period|" \
    "每日|今日|当日|每周|本周|每月|本月"
#define WORDS_HOURS "hourly|per hour|hour limit|hour quota|hour window|hour allocated|小时"
#define WORDS_PLAN                                                                               \
    "usage limit*|usage cap|usage quota|session limit|plan limit|plan quota|subscription quota|" \
    "free usage|free quota|free allocated quota|trial quota|key limit|allowance|"                \
    "individual quota|free requests|使用上限|套餐"
#define WORDS_RENEWAL "quota will reset|quota resets|quota will refresh*|usage window resets"
#define WORDS_NO_QUOTA                                                                                \
    "quota exhausted|quota depleted|quota used up|exhausted quota|exhausted their quota|"             \
    "exhausted its quota|out quota|no quota|no remaining quota|quota not enough|"                     \
    "insufficient user quota|free tier model exhausted|out extra usage|out usage|"                    \
    "exhausted capacity|package expired|plan expired|subscription expired|额度不足|额度已用|" \
    "配额不足|配额已用|剩余额度"

/* Money. A rate limit may well end with advice to pay. */
#define WORDS_MONEY "credit|credits|balance|funds|余额"
#define WORDS_LACKING                                                                             \
    "insufficient|not enough|t enough|not sufficient|too low|exhaust*|depleted|negative|used up|" \
    "used all|out credit*|out funds|no credits|no remaining|no balance|t any credits|不足"
#define WORDS_SPENDING \
    "spend limit*|spending limit*|spending cap|credit limit|billing hard limit|max budget"
#define WORDS_UNPAID                                                                         \
    "payment required|overdue|arrears|unpaid|past due|billing not enabled|billing disabled|" \
    "billing account|欠费"
#define WORDS_PAY "payment method|top up|recharge|add credits|add funds|purchase credits|充值"

/* Filters. */
#define WORDS_FILTER                                                                          \
    "content exists risk|content risk|content polic*|content management policy|usage polic*|" \
    "content filter*|content moderation|content security|content safety|content blocked|"     \
    "data inspection failed|inappropriate content|sensitive content|sensitive information|"   \
    "sensitive word*|new sensitive|unsafe content|harmful content|prohibited content|"        \
    "illegal content|high risk|flagged|safety system|safety filter*|safety check*|"           \
    "safety reasons|safety polic*|usage guidelines|moderation blocked|responsible ai|"        \
    "blocked by safety|prompt blocked|censorship|敏感|违规|不安全|内容审核|内容安全"
#define WORDS_ACCOUNT "account|账户|账号"
#define WORDS_BROKEN "unavailable|timed out|timeout"
#define WORDS_OUTPUT "output*|response|generated|completion|输出|生成"

/* What a model signed or sealed. A search result is sealed too, but is no reasoning. */
#define WORDS_SEALED                                                                         \
    "thought signature*|thinking signature*|reasoning signature*|signature in thinking|"     \
    "thinking block signature*|encrypted content|encrypted reasoning|signature on thinking|" \
    "reasoning item"
#define WORDS_UNREADABLE \
    "invalid|not valid|corrupt*|decrypt*|verif*|expired|mismatch*|malformed|not match"
#define WORDS_SEARCH "search result*|web search"

#define WORDS_BAD_KEY                                                                            \
    "invalid api key|invalid x api key|invalid apikey|api key invalid|api key expired|"          \
    "expired api key|missing api key|api key missing|invalid access token|access token expired|" \
    "invalid credentials|authentication failed|无效的令牌|令牌已过期"
#define WORDS_NO_MODEL                                                                     \
    "model not found|model does not exist|unknown model|no such model|invalid model name|" \
    "invalid model id|model identifier invalid|模型不存在"
#define WORDS_GONE "decommissioned|does not exist you do not access"
#define WORDS_BUSY                                                                       \
    "at capacity|over capacity|no capacity|insufficient capacity|high demand|high load|" \
    "heavy load|server busy|service busy|too busy|temporarily unavailable|繁忙"

#endif
