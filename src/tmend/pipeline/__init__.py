"""The one way from segments to proposals, which every interface calls."""
