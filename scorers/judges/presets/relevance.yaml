question: Does the reply address the user's latest request? Do not judge if it is right.
fail_when: it answers another question, or is mostly about something that was not asked
pass_when: it answers the request, asks what it needs to, or says why it cannot
fields: [turns]
needs: [user]
