# cert-manager.

# Ready stays True while a valid certificate is issued anew. A failed issuance leaves Issuing False, and is tried again.
- apiVersion: cert-manager.io/v1
  kind: Certificate
  source: cert-manager/cert-manager pkg/apis/certmanager/v1/types_certificate.go
  description: It is Ready for its latest spec, and is not being issued
  owned: false
  inProgress: isTrue('Issuing') || isStale('Ready')
  degraded: >-
    isFalse('Ready') &&
    (isFalse('Issuing') && has(status.lastFailureTime) || condition('Ready').reason.endsWith('Error'))
  current: isTrue('Ready')
  message: >-
    isStale('Ready') ? 'cert-manager has yet to see the latest change' :
    describe(isTrue('Issuing') || isFalse('Issuing') && has(status.lastFailureTime) ? 'Issuing' : 'Ready')
  warning: "isFalse('Issuing') && has(status.lastFailureTime) ? 'its renewal failed: ' + describe('Issuing') : ''"
  # The request for the next revision. One that has failed stays for a moment after the next try has begun.
  products:
    - apiVersion: cert-manager.io
      kind: CertificateRequest
      holds: true
      where: >-
        (isTrue('Issuing') || isFalse('Issuing') && isFalse('Ready')) && !isStale('Ready') &&
        product.metadata.annotations['cert-manager.io/certificate-revision'] == string(status.?revision.orValue(0) + 1) &&
        !(has(product.status) && has(product.status.failureTime) && status.conditions.exists(c,
          c.type == 'Issuing' && c.status == 'True' && c.lastTransitionTime > product.status.failureTime))

# In ACME, an order that is ready may now be finalized: it has no certificate yet.
- apiVersion: acme.cert-manager.io/v1
  kind: Order
  source: cert-manager/cert-manager pkg/apis/acme/v1/types.go
  description: Its state is valid
  owned: false
  failed: status.state in ['invalid', 'expired', 'errored']
  current: status.state == 'valid'
  message: "['its state is ' + status.state, ?status.?reason].join(': ')"

# A request is made once, and never tried again.
- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  source: cert-manager/cert-manager pkg/apis/certmanager/v1/types_certificaterequest.go
  description: It is Ready, which means that the certificate was issued
  owned: false
  failed: isTrue('Denied') || isTrue('InvalidRequest') || condition('Ready').reason in ['Failed', 'Denied']
  current: isTrue('Ready')
  message: "describe(isTrue('Denied') ? 'Denied' : isTrue('InvalidRequest') ? 'InvalidRequest' : 'Ready')"
  products:
    - {apiVersion: acme.cert-manager.io, kind: Order}
