# Merge into .gitlab-ci.yml. It expects your plug-in at capture.c, and the CI/CD variable
# FRAMECHECK_URL to hold the git address of framecheck.
.framecheck:
  image: debian:12
  before_script:
    - apt-get update && apt-get install --yes git
    - git clone --depth 1 "$FRAMECHECK_URL" /tmp/framecheck
    - /tmp/framecheck/scripts/install /usr/local

# A check, split four ways. Every shard needs the same seed. For a longer one, add --exhaustive 12
# to a VM plug-in, or --exhaustive 4 to a native one.
framecheck-shards:
  extends: .framecheck
  stage: build
  parallel: 4
  script:
    - framecheck check capture.c --seed "$CI_PIPELINE_ID" --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json "shard-$CI_NODE_INDEX.json"
  artifacts:
    when: always
    paths: [shard-*.json]

# One verdict for the whole run, which a missing shard keeps from passing.
framecheck:
  extends: .framecheck
  stage: test
  when: always
  script:
    - framecheck report shard-*.json --junit junit.xml --html report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml
