"""Asking a chat model: endpoints, the reply cache and prices."""
