question: Does the reply give the same answer as the reference, which is right?
fail_when: it contradicts the reference, lacks its main point, or hedges between answers
pass_when: it has the reference's answer in any wording; more detail is no fault
fields: [turns, reference]
needs: [reference]
